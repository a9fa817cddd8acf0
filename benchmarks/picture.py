"""Draw the picture of docs/clean.md: Wiki before and after ``refine_graph`` with its defaults."""

import io
from pathlib import Path

from PIL import Image

import nx_ddpg as nd

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "refinement.png"
#: A palette this small keeps the file light, and the eye does not miss the rest.
COLORS = 200


def main():
    G = nd.datasets.load_wiki()
    H = nd.refine_graph(G, "features")
    before, after = nd.plotting.draw_refinement(G, H, "label", names=False)
    after.get_legend().remove()  # Wiki's classes have only numbers.
    drawn = io.BytesIO()
    before.figure.savefig(drawn, dpi=100)
    PICTURE.parent.mkdir(exist_ok=True)
    picture = Image.open(drawn).convert("RGB").quantize(COLORS, Image.Quantize.FASTOCTREE)
    picture.save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
