from handrail_desktop.cli import main

main()
