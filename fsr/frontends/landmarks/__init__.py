"""The front end of hand landmarks, and the tracker that finds them in colour pictures."""
