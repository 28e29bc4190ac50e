"""How probabilities are judged."""

from fourfold._api.options.planning import Planning


class Risks(Planning):
    """For `evaluate`, `compare` and `metric`."""
