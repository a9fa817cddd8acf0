"""scikit-learn estimators over the library's functions."""

from nx_ddpg.estimators.affinity import DDPGAffinity
from nx_ddpg.estimators.classifier import DDPGClassifier
from nx_ddpg.estimators.projections import LPP, SLPP

__all__ = ["LPP", "SLPP", "DDPGAffinity", "DDPGClassifier"]
