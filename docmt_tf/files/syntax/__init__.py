"""What several formats are made of: zip, XML, HTML's tags, templates and messages."""
