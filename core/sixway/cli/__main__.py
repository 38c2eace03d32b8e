import sys

from sixway.cli import main

sys.exit(main())
