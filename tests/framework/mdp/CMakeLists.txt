qloom_add_test(mdp SOURCES brute_force.cpp models.cpp)
