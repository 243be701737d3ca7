import sys

from guardapp.cli import main

sys.exit(main())
