"""The verbs that `satir` exports. The command line and the web app are built on them."""
