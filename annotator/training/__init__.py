"""The learning half of the loop. The modules that jobs run need torch; pages never import them."""
