package sample;

import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.messaging.handler.annotation.SendTo;

/** Sends three orders, which a listener confirms, and prints the confirmations. */
@SpringBootApplication
public class Orders {
    private static final String ORDERS = "DEV.QUEUE.1";
    private static final String CONFIRMATIONS = "DEV.QUEUE.2";

    @JmsListener(destination = ORDERS)
    @SendTo(CONFIRMATIONS)
    public String confirm(String order) {
        return "Confirmed: " + order;
    }

    public static void main(String[] arguments) {
        try (var application = SpringApplication.run(Orders.class, arguments)) {
            JmsTemplate jms = application.getBean(JmsTemplate.class);
            jms.setReceiveTimeout(10_000);
            for (String order : List.of("bat", "ball", "stumps")) {
                jms.convertAndSend(ORDERS, order);
                Object confirmation = jms.receiveAndConvert(CONFIRMATIONS);
                if (confirmation == null) {
                    throw new IllegalStateException("The order was not confirmed: " + order);
                }
                System.out.println(confirmation);
            }
        }
    }
}
