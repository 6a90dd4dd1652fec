"""What a call costs: by the operator's word, or by the list that genai-prices bundles."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from bot.models.messages import Usage

CACHE_WRITE_SURCHARGE = 0.25
"""What Anthropic and OpenAI add to the price of an input token that they cache."""


@dataclass(frozen=True)
class Tariff:
    cost: Callable[[Usage], float]
    window: int | None = None


def flat(input_price: float, output_price: float) -> Tariff:
    """Prices a million tokens. A cache read gets no discount, since none is known and the limit is hard."""

    def cost(usage: Usage) -> float:
        read = usage.input_tokens + CACHE_WRITE_SURCHARGE * usage.cache_write_tokens
        return (read * input_price + usage.output_tokens * output_price) / 1_000_000

    return Tariff(cost)


def listed(model: str, price_list: str | None, url: str) -> Tariff | None:
    """Without a `price_list`, the address says whose prices apply."""
    import genai_prices

    def calculate(usage: Usage) -> genai_prices.types.PriceCalculation:
        counts = genai_prices.Usage(
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cache_read_tokens,
            cache_write_tokens=usage.cache_write_tokens,
        )
        if price_list:
            return genai_prices.calc_price(counts, model, provider_id=price_list)
        return genai_prices.calc_price(counts, model, provider_api_url=url)

    def cost(usage: Usage) -> float:
        """Some listed write rates are for storage alone. The budget relies on a write being the dearest."""
        unwritten = replace(usage, cache_write_tokens=0)
        return float(max(calculate(each).total_price for each in {usage, unwritten}))

    try:
        sample = calculate(Usage(1000, 1000))
    except LookupError:
        return None
    if not sample.total_price:  # the list also holds models whose price it does not know
        return None
    return Tariff(cost, sample.model.context_window)
