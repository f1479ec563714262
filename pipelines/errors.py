"""The one error that users are meant to see."""

from pipelines.i18n import Message


class UserError(ValueError):
    """A problem with the input: says what is wrong, where, and how to fix it, in the current language."""

    def __init__(self, text: str, /, **values: object) -> None:
        self.message = Message(text, **values)
        super().__init__(self.message)
