"""The science of Kinesics, as a plain library."""
