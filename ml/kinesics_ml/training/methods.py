"""Each recipe's method of training."""

from kinesics_ml.models.card import Card
from kinesics_ml.models.recipes import RECIPES
from kinesics_ml.training.default_method import Method
from kinesics_ml.training.paper_methods import FaceCommands, GraphMethod, Shen

METHODS: dict[str, type[Method]] = {
    "default": Method,
    "a-reslstm": Shen,
    "st-gcn": GraphMethod,
    "face-cnn": FaceCommands,
}


def method_for(card: Card) -> Method:
    return METHODS[RECIPES[card.recipe].network](card)
