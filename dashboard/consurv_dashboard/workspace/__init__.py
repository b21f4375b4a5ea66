"""A user's work: the library of studies, the queue that trains them, and each tab's state."""
