"""Data files and model files."""

from jingpac.io.cropping import image_bits
from jingpac.io.data import Data, read_blocks, read_data
from jingpac.io.model_file import load, save

__all__ = ["Data", "image_bits", "load", "read_blocks", "read_data", "save"]
