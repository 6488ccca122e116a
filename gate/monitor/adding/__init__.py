"""Turn an execution or a complaint into a case of the dataset."""
