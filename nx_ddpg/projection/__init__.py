"""A few coordinates for each point or node: LPP, SLPP and MPME."""
