"""The two networks. Only this folder imports torch, which comes with the ``neural`` extra."""
