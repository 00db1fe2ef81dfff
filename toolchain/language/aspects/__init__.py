"""Write the language module that MPS loads, from `table`. No command imports this: they ship its result."""
