// Results are drawn on the server, so this entry is only their styles.
import "./results.css";
