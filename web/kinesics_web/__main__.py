from kinesics_web.cli import main

main()
