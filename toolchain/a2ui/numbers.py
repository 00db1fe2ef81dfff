"""A number as an amount, a moment, a share or a size.

Invariant: there is no float arithmetic here, and no locale, clock or time zone is read.
"""

from datetime import datetime, timedelta
from decimal import Context, Decimal

from toolchain.formats.jsontext import number_text
from toolchain.surface.model import Field, Parameter

_EPOCH = datetime(1970, 1, 1)
# A number has at most 21 digits, and dividing it by the largest size adds fewer than 60. So none is lost.
_EXACT = Context(prec=100)
_SIZES = ("KiB", "MiB", "GiB", "TiB", "PiB", "EiB")


def formatted(number: int | float, style: Field | Parameter) -> str:
    """Write a number as the `format`, `unit` and `decimals` of its field or input say."""
    match style.format:
        case "timestamp":
            return _timestamp(number)
        case "percent":
            return _percent(number)
        case "bytes":
            return _size(number)
    if not (style.unit or style.decimals):
        return digits(number)
    amount = _fixed(number, style.decimals or 0) if isinstance(number, int) else _grouped(number)
    return f"{amount} {style.unit}" if style.unit else amount


def digits(number: int | float) -> str:
    """Write a number with every digit that it has, and nothing else."""
    return number_text(number) if isinstance(number, float) else str(number)


def _fixed(number: int, decimals: int) -> str:
    """Write an integer whose last digits are decimals."""
    whole, fraction = divmod(abs(number), 10**decimals)
    sign = "-" if number < 0 else ""
    return f"{sign}{whole:,}.{fraction:0{decimals}}" if decimals else f"{number:,}"


def _grouped(number: int | float) -> str:
    """Write every digit of a number, with commas between the thousands."""
    whole, point, rest = digits(abs(number)).partition(".")
    sign = "-" if number < 0 else ""
    return f"{sign}{int(whole):,}{point}{rest}" if whole.isdigit() else digits(number)


def _exact(number: int | float) -> Decimal:
    """Take a float for the decimal that it is written as, so that 0.07 is seven hundredths."""
    return Decimal(number_text(number) if isinstance(number, float) else number)


def _timestamp(milliseconds: int | float) -> str:
    try:
        moment = _EPOCH + timedelta(seconds=int(milliseconds // 1000))
    except OverflowError:
        # The calendar has only the years 1 to 9999.
        return f"{_grouped(milliseconds)} ms"
    return f"{moment.isoformat(' ')} UTC"


def _percent(share: int | float) -> str:
    hundredths = _EXACT.multiply(_exact(share), 10_000)
    rounded = round(hundredths)
    text = _fixed(rounded, 2).rstrip("0").rstrip(".")
    # A bare 0% or 100% would say that nothing was done, or that nothing is left.
    return f"≈{text}%" if rounded in (0, 10_000) and rounded != hundredths else f"{text}%"


def _size(count: int | float) -> str:
    if abs(count) >= 1024:
        for power, unit in enumerate(_SIZES, start=1):
            tenths = round(_EXACT.divide(_EXACT.multiply(_exact(count), 10), 1024**power))
            if abs(tenths) < 10_240:
                return f"{_fixed(tenths, 1)} {unit}"
    return f"{_grouped(count)} B"
