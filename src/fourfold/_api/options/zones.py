"""Bands of a score."""

from fourfold._api.options.planning import Planning


class Zones(Planning):
    """For `evaluate`."""
