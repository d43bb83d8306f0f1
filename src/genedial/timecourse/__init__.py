"""Time courses: the methods of Qiu, Wu and Wu (2015), and the tests that today's designs need."""
