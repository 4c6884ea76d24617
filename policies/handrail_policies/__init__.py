"""Pure rules and their data. Nothing here touches the network, the clock or the person's files."""
