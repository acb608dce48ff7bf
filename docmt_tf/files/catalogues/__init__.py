"""The strings of programs: one `Message`, and a reader for each file that holds such."""
