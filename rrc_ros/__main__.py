"""`python -m rrc_ros` is the `rrc` command."""

from rrc_ros.cli.main import main

if __name__ == "__main__":
    main()
