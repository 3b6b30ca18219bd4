"""The device's side of the protocol, and the sources that `kinesics stream` reads."""
