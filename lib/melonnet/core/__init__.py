"""The networks, in NumPy. Read layer, dense, activations, losses, network, training."""

from melonnet.core.activations import Identity, ReLU, Sigmoid, Tanh
from melonnet.core.conv import Conv, Flatten, Images, MaxPool
from melonnet.core.dense import Dense
from melonnet.core.distortion import Distortion
from melonnet.core.elman import Elman, PerStep
from melonnet.core.gradcheck import gradient_error, numerical_gradient
from melonnet.core.layer import Layer
from melonnet.core.losses import BinaryCrossEntropy, SoftmaxCrossEntropy, SquaredError
from melonnet.core.network import Diverged, Network, mlp
from melonnet.core.normalisation import BatchNorm
from melonnet.core.optimizers import (
    SGD,
    Adam,
    Momentum,
    NAdam,
    Optimizer,
    RMSProp,
    Rprop,
)
from melonnet.core.rbf import RBF
from melonnet.core.schedules import exponential_decay, inverse_decay, warmup_decay
from melonnet.core.som import SOM
from melonnet.core.training import History, train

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
    "exponential_decay",
    "gradient_error",
    "inverse_decay",
    "mlp",
    "numerical_gradient",
    "train",
    "warmup_decay",
]
