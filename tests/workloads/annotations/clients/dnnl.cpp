// Makes oneDNN emit ITT tasks and JIT notices: 20 matrix products, each
// followed by a ReLU. Contains no ITT call of its own.
#include <dnnl.hpp>

#include <cstdio>
#include <vector>

int main()
{
	using namespace dnnl;
	const memory::dim n = 512;
	engine cpu(engine::kind::cpu, 0);
	stream queue(cpu);

	memory::desc square({n, n}, memory::data_type::f32, memory::format_tag::ab);
	std::vector<float> a(n * n, 1.0f), b(n * n, 0.5f), c(n * n);
	memory ma(square, cpu, a.data()), mb(square, cpu, b.data()), mc(square, cpu, c.data());

	const auto inference = prop_kind::forward_inference;
#if DNNL_VERSION_MAJOR >= 3
	matmul product({cpu, square, square, square});
	eltwise_forward relu({cpu, inference, algorithm::eltwise_relu, square, square, 0.0f, 0.0f});
#else
	matmul product({matmul::desc(square, square, square), cpu});
	eltwise_forward relu(
		{eltwise_forward::desc(inference, algorithm::eltwise_relu, square, 0.0f, 0.0f),
		 cpu});
#endif
	for (int i = 0; i < 20; i++) {
		product.execute(queue,
				{{DNNL_ARG_SRC, ma}, {DNNL_ARG_WEIGHTS, mb}, {DNNL_ARG_DST, mc}});
		relu.execute(queue, {{DNNL_ARG_SRC, mc}, {DNNL_ARG_DST, mc}});
	}
	queue.wait();
	std::printf("c[0] = %g\ndone\n", c[0]);
	return c[0] == 256.0f ? 0 : 1;
}
