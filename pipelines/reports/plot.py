"""The calibration plot of the validation report. It holds only digits, so it needs no Chinese font."""

import io
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from pipelines.risk.checking.metrics import OutcomeCounts

_SIZE, _MARGIN = 900, 100


def calibration_png(bands: Sequence[OutcomeCounts]) -> bytes:
    """Predicted rates across, observed rates with their intervals up, and the diagonal where they agree."""
    image = Image.new("RGB", (_SIZE, _SIZE), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(30)

    def at(x: float, y: float) -> tuple[float, float]:
        side = _SIZE - 1.5 * _MARGIN
        return _MARGIN + x * side, _SIZE - _MARGIN - y * side

    for tick in (0, 0.2, 0.4, 0.6, 0.8, 1):
        draw.line([at(tick, 0), at(tick, 1)], "#DDE1E6", 2)
        draw.line([at(0, tick), at(1, tick)], "#DDE1E6", 2)
        draw.text(at(tick, -0.02), f"{tick:.0%}", "black", font, anchor="mt")
        draw.text(at(-0.02, tick), f"{tick:.0%}", "black", font, anchor="rm")
    draw.line([at(0, 0), at(1, 1)], "#8A8F98", 3)
    for band in bands:
        draw.line([at(band.expected, band.rate.low), at(band.expected, band.rate.high)], "#1F5FA0", 4)
        draw.circle(at(band.expected, band.rate.value), 9, "#1F5FA0")
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()
