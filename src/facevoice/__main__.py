from facevoice.cli import main

raise SystemExit(main())
