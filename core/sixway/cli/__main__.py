"""`python -m sixway.cli`, which is the same as the `sixway` command."""

import sys

from sixway.cli import main

sys.exit(main())
