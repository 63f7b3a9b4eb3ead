// Four threads merge into one synchronized map, so its monitor sets the pace. It prints how long
// the virtual machine itself saw them blocked. Run: javac SharedMap.java && java SharedMap
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;

public class SharedMap {
    static final Map<Integer, Long> counts = Collections.synchronizedMap(new HashMap<>());
    static final ThreadMXBean watcher = ManagementFactory.getThreadMXBean();
    static final AtomicLong blockedMs = new AtomicLong();

    static void merge() {
        Random random = new Random();
        for (int i = 0; i < 3_000_000; i++)
            counts.merge(random.nextInt(1000), 1L, Long::sum);
        blockedMs.addAndGet(watcher.getThreadInfo(Thread.currentThread().getId()).getBlockedTime());
    }

    public static void main(String[] arguments) throws InterruptedException {
        watcher.setThreadContentionMonitoringEnabled(true);
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(SharedMap::merge, "merger-" + i);
            threads[i].start();
        }
        for (Thread thread : threads)
            thread.join();
        System.out.println("blocked " + blockedMs.get() / 1000.0 + " s");
    }
}
