import sys

from disfl_core.cli import main

sys.exit(main())
