"""Files and Hub datasets, read and stitched into a Book."""
