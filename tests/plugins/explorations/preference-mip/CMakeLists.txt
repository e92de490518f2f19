qloom_add_test(preference-mip PLUGINS preference-mip taxi-grid tabular-q cbc)
