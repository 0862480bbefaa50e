"""The Color Lines engine. `plyground.lines` exports what is public."""
