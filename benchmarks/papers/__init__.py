"""The experiments of the DDPG and the sample-dependent graph papers, one module for each kind."""
