"""How the rows were sampled."""

from typing import Any

from fourfold._api.call import Options
from fourfold._api.declaring import Option, column
from fourfold._api.values import Column


class Weights(Options):
    weight: Option[Column, Any] = column()


class Design(Weights):
    by: Option[Column, Any] = column(repeatable=True)
    cluster: Option[Column, Any] = column()
