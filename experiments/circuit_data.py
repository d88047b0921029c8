"""The image sets that circuits are measured on, each as (X, y, X_test, y_test, image_shape)."""

import numpy as np

import jingpac
from experiments.common import QUICK, data_folder, parma

MNIST_INK = 75


def image_set(name):
    if name == "Parma":
        train, test = parma()
    else:
        path = data_folder() / {"EasyPR": "easypr/plates.npz", "MNIST": "mnist/mnist.npz"}[name]
        train, test = (jingpac.read_data(path, split=split) for split in ("train", "test"))
    X, X_test = ((data.X > MNIST_INK).view(np.uint8) if name == "MNIST" else data.X for data in (train, test))
    rows = slice(None, None, len(X) // 300 if QUICK else 1)
    return X[rows], train.y[rows], X_test[rows], test.y[rows], train.image_shape
