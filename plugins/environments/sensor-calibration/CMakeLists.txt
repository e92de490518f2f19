qloom_add_plugin(sensor-calibration SOURCES sensor_calibration.cpp LIBRARIES qloom::mdp)
