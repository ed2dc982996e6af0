"""What finds trials by their words and meaning: stems, postings and sentence vectors."""
