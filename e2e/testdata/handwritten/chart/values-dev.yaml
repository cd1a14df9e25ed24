# The later file wins.
greeting: from the second file
