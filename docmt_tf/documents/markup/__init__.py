"""Text with inline markup: the model gets clean sentences, and the tags go back on its words."""
