"""The networks, in NumPy. Read layer, dense, activations, losses, network, training."""

from melonnet.core.activations import Identity, ReLU, Sigmoid, Tanh
from melonnet.core.dense import Dense
from melonnet.core.elman import Elman, PerStep
from melonnet.core.feedforward import mlp
from melonnet.core.gradcheck import gradient_error, numerical_gradient
from melonnet.core.images.conv import Conv
from melonnet.core.images.distortion import Distortion
from melonnet.core.images.maps import Flatten, Images
from melonnet.core.images.normalisation import BatchNorm
from melonnet.core.images.pooling import MaxPool
from melonnet.core.layer import Layer
from melonnet.core.losses import BinaryCrossEntropy, SoftmaxCrossEntropy, SquaredError
from melonnet.core.network import Network
from melonnet.core.optimizers import (
    SGD,
    Adam,
    Momentum,
    NAdam,
    Optimizer,
    RMSProp,
    Rprop,
)
from melonnet.core.prediction import Diverged
from melonnet.core.rbf import RBF
from melonnet.core.record import History, epochs_to
from melonnet.core.schedules import exponential_decay, inverse_decay, warmup_decay
from melonnet.core.som import SOM
from melonnet.core.training import train

__all__ = [
    "RBF",
    "SGD",
    "SOM",
    "Adam",
    "BatchNorm",
    "BinaryCrossEntropy",
    "Conv",
    "Dense",
    "Distortion",
    "Diverged",
    "Elman",
    "Flatten",
    "History",
    "Identity",
    "Images",
    "Layer",
    "MaxPool",
    "Momentum",
    "NAdam",
    "Network",
    "Optimizer",
    "PerStep",
    "RMSProp",
    "ReLU",
    "Rprop",
    "Sigmoid",
    "SoftmaxCrossEntropy",
    "SquaredError",
    "Tanh",
    "epochs_to",
    "exponential_decay",
    "gradient_error",
    "inverse_decay",
    "mlp",
    "numerical_gradient",
    "train",
    "warmup_decay",
]
