"""``python -m nx_ddpg`` is the ``nx-ddpg`` command."""

from nx_ddpg.cli import main

if __name__ == "__main__":
    main()
