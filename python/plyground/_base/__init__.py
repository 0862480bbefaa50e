"""What all games and agents build on, and the registry through which generic code meets them."""
