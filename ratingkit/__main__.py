from ratingkit.cli import main

main()
