"""`genedial init`: a first config and sheet, proposed from what the files say."""
