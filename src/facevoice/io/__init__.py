"""Files: delimited text, Parquet, checkpoints, folders, and the models that are fetched."""
