greeting: from a file
