"""Files that ship with the product: samples, the field dictionary, translations and the charge model."""

from pathlib import Path

ASSETS = Path(__file__).parent
