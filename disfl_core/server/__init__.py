"""What the server does beside the pages: the editor's routes, its tokens, and sign-in."""
