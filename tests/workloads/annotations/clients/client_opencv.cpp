// Makes OpenCV emit ITT tasks and metadata: 10 rounds of three image
// operations. Contains no ITT call of its own.
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <cstdio>

int main()
{
	cv::setNumThreads(2);
	cv::Mat colour(1080, 1920, CV_8UC3, cv::Scalar(10, 120, 240)), grey, blurred, small;
	for (int i = 0; i < 10; i++) {
		cv::cvtColor(colour, grey, cv::COLOR_BGR2GRAY);
		cv::GaussianBlur(grey, blurred, cv::Size(9, 9), 2.0);
		cv::resize(blurred, small, cv::Size(640, 360));
	}
	std::puts("done");
}
